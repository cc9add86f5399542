// Prints the script that is installed for the shell. That script asks the host, so it knows every plugin's options.

#include <cstdio>
#include <joulie/command.hpp>
#include <joulie/text.hpp>

namespace {

class Completion : public joulie::Command {
public:
    static constexpr const char* kUsage = "bash | zsh";

    static void declare(joulie::Parameters& options) {
        options.about("Prints the completion script for a shell.\nLoad it with: source <(joulie-host completion bash)");
    }

    void run(const joulie::CommandHost& host, const std::vector<std::string>& words) override {
        if (words.size() != 1 || (words[0] != "bash" && words[0] != "zsh"))
            throw joulie::InputError("usage: joulie-host completion bash | zsh");
        const auto prefix = host.describe("prefix").as<std::string>();
        if (words[0] == "zsh") std::puts("autoload -U +X bashcompinit && bashcompinit");
        std::fputs(joulie::read_file(prefix + "/share/bash-completion/completions/joulie-host").c_str(), stdout);
    }
};

}  // namespace

JOULIE_PLUGIN("completion", "1.0.0", Completion)
