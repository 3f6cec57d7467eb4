// Stands in for NVRTC. The real one compiles each program first, and gives its messages, its symbols
// and its kernels' needs. The host's compiler then makes the code that runs.

#include <dlfcn.h>
#include <fcntl.h>
#include <nvrtc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "program.h"

using std::string;
using Strings = std::vector<string>;

struct _nvrtcProgram {
    string source, file, log, image;
    // The symbol of each name expression.
    std::map<string, string> symbols;
    bool is_ptx = false;
};

namespace {

// The build defines REAL_NVRTC, and the folders SOURCES and LIBRARIES of the emulator.
#define REAL(function) ((decltype(&function))real(#function))
void *real(const char *function) {
    static void *library = dlopen(REAL_NVRTC, RTLD_NOW | RTLD_DEEPBIND);
    return dlsym(library, function);
}

bool starts_with(const string &text, const char *start) { return text.rfind(start, 0) == 0; }

// The number that ends at the first `words` after `from` on its line, or else 0.
int number_before(const string &text, size_t from, const char *words) {
    size_t end = text.find(words, from);
    return end < text.find('\n', from) ? atoi(&text[text.rfind(' ', end - 1)]) : 0;
}

template <class Size, class Get> string fetch(nvrtcProgram program, Size size, Get get) {
    size_t bytes = 0;
    size(program, &bytes);
    string text(bytes, '\0');
    get(program, text.data());
    // A log may have NULs within it.
    text.erase(std::remove(text.begin(), text.end(), 0), text.end());
    return text;
}

nvrtcResult compile_really(_nvrtcProgram &program, Strings options, int architecture, string &ptx) {
    options.insert(options.end(), {"-arch=sm_" + std::to_string(architecture), "--ptxas-options=-v", "--no-cache"});
    std::vector<const char *> pointers;
    for (auto &option : options) pointers.push_back(option.c_str());
    nvrtcProgram it;
    REAL(nvrtcCreateProgram)(&it, program.source.c_str(), program.file.c_str(), 0, nullptr, nullptr);
    for (auto &[name, _] : program.symbols) REAL(nvrtcAddNameExpression)(it, name.c_str());
    nvrtcResult result = REAL(nvrtcCompileProgram)(it, pointers.size(), pointers.data());
    program.log = fetch(it, REAL(nvrtcGetProgramLogSize), REAL(nvrtcGetProgramLog));
    if (!result) {
        ptx = fetch(it, REAL(nvrtcGetPTXSize), REAL(nvrtcGetPTX));
        const char *lowered;
        for (auto &[name, symbol] : program.symbols)
            if (!REAL(nvrtcGetLoweredName)(it, name.c_str(), &lowered)) symbol = lowered;
    }
    REAL(nvrtcDestroyProgram)(&it);
    if (result || !getenv("CUDA_EMULATOR_NO_LOCAL_MEMORY")) return result;
    // Spills are part of the stack frame.
    for (size_t at = 0; (at = program.log.find(" bytes stack frame", at + 1)) != string::npos;)
        if (number_before(program.log, at, " bytes stack frame")) {
            program.log.insert(0, "error: a kernel uses local memory\n");
            return NVRTC_ERROR_COMPILATION;
        }
    return result;
}

// The table that the driver reads. A kernel that no expression names must be `extern "C"`.
string symbol_table(const _nvrtcProgram &program, const string &ptx) {
    std::map<string, string> expressions;
    for (auto &[name, symbol] : program.symbols) expressions[symbol] = name;
    std::map<string, string> needs;
    const string &log = program.log, entry = "Compiling entry function '";
    for (size_t at = 0; (at = log.find(entry, at)) != string::npos;) {
        at += entry.size();
        string symbol = log.substr(at, log.find('\'', at) - at);
        if (!starts_with(symbol, "_Z")) expressions.emplace(symbol, "&" + symbol);
        size_t used = log.find("Used ", at), head = ptx.find(".entry " + symbol + "("), bound = ptx.find(".maxntid ", head);
        int threads = bound < ptx.find('{', head) ? atoi(&ptx[bound + strlen(".maxntid ")]) : 1024;
        for (int need : {threads, number_before(log, used, " bytes smem"), number_before(log, used, " registers")})
            needs[symbol] += ", " + std::to_string(need);
    }
    string table = "\nextern \"C\" { __attribute__((visibility(\"default\"))) ::emulator::Symbol emulator_symbols[] = {\n";
    for (auto &[symbol, expression] : expressions)
        table += "::emulator::describe(\"" + symbol + "\", " + expression + needs[symbol] + "),\n";
    return table + "{}}; }\n";
}

// Turns each `extern __shared__ T name[];` into a reference to the block's memory.
string bind_dynamic_shared(string source) {
    for (size_t at = 0; (at = source.find("__shared__", at + 1)) != string::npos;) {
        size_t start = source.find_last_of(";{}\n", at) + 1, end = source.find(';', at);
        size_t keyword = source.find("extern", start), brackets = source.find('[', at);
        if (end == string::npos || keyword > end || brackets > end) continue;
        size_t after = source.find_last_not_of(' ', brackets - 1) + 1, name = source.find_last_of(" \t*", after - 1) + 1;
        source.insert(end, " = ::emulator::Dynamic{}").insert(after, ")").insert(name, "(&").replace(keyword, 6, 6, ' ');
    }
    return source;
}

string read(const string &path) { return (std::stringstream() << std::ifstream(path).rdbuf()).str(); }

bool compile_for_host(_nvrtcProgram &program, const Strings &options, int architecture, const string &table) {
    string folder = std::filesystem::temp_directory_path() / "cuda-emulator-XXXXXX";
    if (!mkdtemp(folder.data())) return false;
    string source = folder + "/program.cpp", library = folder + "/program.so", log = folder + "/log";
    std::ofstream(source) << bind_dynamic_shared(program.source) << table;
    Strings command = {"g++", source, "-o", library, "-std=c++17", "-O1", "-w", "-pipe", "-shared", "-fPIC", "-undef",
                       "-nostdinc", "-fpermissive", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-exceptions",
                       "-fno-rtti", "-fno-threadsafe-statics", "-fno-gnu-unique", "-fvisibility=hidden", "-fno-builtin",
                       "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error", "-include", SOURCES "/device.h",
                       "-nodefaultlibs", "-Wl,-z,defs", LIBRARIES "/libcuda.so.1", "-lm", "-lc", "-lgcc", "-D__CUDACC__",
                       "-D__CUDACC_RTC__", "-D__CUDACC_VER_MAJOR__=12", "-D__CUDACC_VER_MINOR__=9", "-DCUDART_VERSION=12090",
                       "-D__CUDA_ARCH__=" + std::to_string(10 * architecture)};
    for (auto &option : options) {
        if (starts_with(option, "-D") || starts_with(option, "-U") || starts_with(option, "-std=")) command.push_back(option);
        if (starts_with(option, "--std=")) command.push_back(option.substr(1));
    }
    if (getenv("CUDA_EMULATOR_TRAFFIC_LOG"))
        command.insert(command.end(), {"-O2", "-fsanitize=kernel-address", "--param=asan-instrumentation-with-call-threshold=0",
                                       "--param=asan-stack=0", "--param=asan-globals=0", "-fno-sanitize=alignment"});
    std::vector<char *> words;
    for (auto &word : command) words.push_back(word.data());
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
    // What is preloaded into the program, such as a stand-in for MPI, has no place in the compiler.
    string path = string("PATH=") + (getenv("PATH") ?: "");
    char *variables[] = {path.data(), nullptr};
    pid_t child;
    int status = -1;
    if (!posix_spawnp(&child, words[0], &actions, nullptr, words.data(), variables)) waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);

    string code = read(library);
    emulator::Header header = emulator::HEADER;
    header.bytes = code.size(), header.architecture = architecture, header.is_ptx = program.is_ptx;
    program.image = string((char *)&header, sizeof header) + code;
    program.log = status ? "error: NVRTC takes this program, but the emulator's g++ does not:\n" + read(log) : "";
    std::filesystem::remove_all(folder);
    return !status;
}

nvrtcResult size_of(const string &text, size_t *bytes) { return *bytes = text.size(), NVRTC_SUCCESS; }
nvrtcResult copy(const string &text, char *to) { return text.copy(to, text.size()), NVRTC_SUCCESS; }

}  // namespace

// No release has this version, so a cache keeps these programs apart from those for cards.
nvrtcResult nvrtcVersion(int *major, int *minor) { return *major = 12, *minor = 99, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetNumSupportedArchs(int *count) { return REAL(nvrtcGetNumSupportedArchs)(count); }
nvrtcResult nvrtcGetSupportedArchs(int *all) { return REAL(nvrtcGetSupportedArchs)(all); }
const char *nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *file, int headers, const char *const *,
                               const char *const *) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!source || headers) return NVRTC_ERROR_INVALID_INPUT;
    *program = new _nvrtcProgram{source, file ? file : "default_program", "", "", {}};
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
    if (!program || !*program) return NVRTC_ERROR_INVALID_PROGRAM;
    delete *program;
    *program = nullptr;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *name) {
    if (!program->image.empty()) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    program->symbols[name];
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *given) {
    Strings options;
    int architecture = 52;
    program->is_ptx = true;
    for (string option : Strings(given, given + count)) {
        if (starts_with(option, "--gpu-architecture=") || starts_with(option, "-arch=")) {
            architecture = atoi(&option[option.rfind('_') + 1]);
            program->is_ptx = option.find("=compute_") != string::npos;
        } else {
            options.push_back(option);
        }
    }
    if (const char *path = getenv("CUDA_EMULATOR_COMPILE_LOG")) std::ofstream(path, std::ios::app) << architecture << std::endl;
    string ptx;
    if (const char *other = getenv("CUDA_EMULATOR_ALSO_COMPILE_FOR"))
        if (nvrtcResult failure = compile_really(*program, options, atoi(other), ptx)) return failure;
    if (nvrtcResult failure = compile_really(*program, options, architecture, ptx)) return failure;
    return compile_for_host(*program, options, architecture, symbol_table(*program, ptx)) ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *name, const char **symbol) {
    if (program->image.empty()) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    if (!program->symbols.count(name)) return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
    *symbol = program->symbols[name].c_str();
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram it, size_t *bytes) { return size_of(it->log + '\0', bytes); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram it, char *to) { return copy(it->log + '\0', to); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram it, size_t *bytes) { return size_of(it->image, bytes); }
nvrtcResult nvrtcGetPTX(nvrtcProgram it, char *to) { return copy(it->image, to); }
// A virtual architecture has no cubin.
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram it, size_t *bytes) { return size_of(it->is_ptx ? "" : it->image, bytes); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram it, char *to) { return copy(it->is_ptx ? "" : it->image, to); }
