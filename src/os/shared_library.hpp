#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace opennpu {

/// A library opened at run time. It is never unloaded, since drivers leave threads and exit handlers behind.
class SharedLibrary {
public:
    /// Every library that is opened later sees the symbols of a `Global` one.
    enum class Scope { Local, Global };

    /// Throws `Error`, with the dynamic loader's reason as its detail.
    explicit SharedLibrary(std::string name, Scope scope = Scope::Local);

    const std::string& name() const { return name_; }

    /// Null if the library lacks the function.
    template <class Function>
    Function* find(const char* symbol) const {
        return reinterpret_cast<Function*>(address_of(symbol, /*required=*/false));
    }

    /// Throws `Error` if the library lacks the function.
    template <class Function>
    Function* require(const char* symbol) const {
        return reinterpret_cast<Function*>(address_of(symbol, /*required=*/true));
    }

    /// The size in bytes of something that the library itself exports; 0 if it has no such symbol.
    std::size_t size_of(const char* symbol) const;

private:
    void* address_of(const char* symbol, bool required) const;

    std::string name_;
    void* handle_;
};

/// The file of the loaded library or program that holds `address`.
std::filesystem::path file_holding(const void* address);

/// The files of all libraries in this process.
std::vector<std::filesystem::path> loaded_libraries();

/// The folder of OpenNPU's libraries, found from the location of the calling binary.
const std::filesystem::path& library_folder();
/// For a binary that may have no location of its own. It has no effect after the first `library_folder`.
void use_library_folder(const char* folder);

}  // namespace opennpu
