#pragma once

#include <filesystem>
#include <optional>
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

    /// Opens `file`, whose undefined symbols come from the loaded library `provider`, and makes none of them global.
    /// `symbol` is one that every library of the provider's kind exports. Throws `Error`.
    static SharedLibrary bound_to(const std::filesystem::path& provider, const char* symbol,
                                  const std::filesystem::path& file);
    /// Nothing unless this process has already loaded a library of that name.
    static std::optional<SharedLibrary> if_loaded(const char* name);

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

/// The folder of OpenNPU's libraries, found from the location of the calling binary. A binary that was loaded from
/// memory has none, and passes the folder as `given` in its first call.
const std::filesystem::path& library_folder(const char* given = nullptr);

}  // namespace opennpu
