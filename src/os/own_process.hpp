// Changes to the whole process. They are for OpenNPU's own programs, and never for a library in an application.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace opennpu {

enum class StandardStream { Output = 1, Errors = 2 };
bool is_terminal(StandardStream stream);

/// Call it before any thread is started.
void set_environment(const char* name, const std::string& value);

/// Makes a write past `ulimit -f` fail with an error. By default it kills the process.
void survive_file_size_limit();

/// Gives each thread that starts from now on a stack of this size.
void set_thread_stack_size(std::size_t size);

/// Replaces this process with the program `words[0]`, found on PATH. Returns `errno` if that cannot be started.
int replace_process(std::vector<std::string> words);

/// Runs `body` in a child process, and returns its exit status. The two act as one: signals are passed on to the child,
/// and if one kills the child, this process dies of it too. Call it before any thread is started. Throws `Error`.
int run_in_child(const std::function<int()>& body);

/// While it lives, all that the process writes to standard output and standard error is dropped.
class Silence {
public:
    Silence();
    ~Silence();
    Silence(const Silence&) = delete;
    Silence& operator=(const Silence&) = delete;

private:
    int kept_output_;
    int kept_errors_;
};

}  // namespace opennpu
