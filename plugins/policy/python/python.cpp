// A policy that is written in Python. See docs/reference/python.md.

#include <cstdlib>
#include <joulie/policy.hpp>

#include "interpreter.hpp"
#include "lib/cluster-queries/queries.hpp"
#include "lib/value-json/value_json.hpp"

namespace {

using joulie::Value;

// The first byte of a message from Python.
constexpr char kQuery = 'Q', kDone = 'D', kBadInput = 'I';

std::vector<std::string> command_of(const joulie::Settings& settings) {
    const char* variable = std::getenv("JOULIE_PYTHON");
    const auto named = settings.get<std::string>("interpreter", variable != nullptr ? variable : "");
    const std::string script = settings.host().plugin_dir() + "/python_policy.py";
    if (named.empty()) return {"python3", script, "--or-system-python"};
    return {named, script};
}

class PythonPolicy : public joulie::Policy {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about(
            "Runs a policy that is written in Python.\n"
            "The file defines one subclass of joulie.Policy. Each run has a Python process of its own.");
        parameters.required<joulie::Path>("path", "The Python file");
        parameters.optional<joulie::Map>("settings", "The keyword arguments of the class");
        parameters.optional<std::string>("interpreter",
                                         "The Python to use; by default JOULIE_PYTHON, or else a python3 with NumPy");
    }

    explicit PythonPolicy(const joulie::Settings& settings) : host_(settings.host()), python_(command_of(settings)) {
        call(R"({"path":)" + to_json_text(settings["path"]) + R"(,"settings":)" + to_json_text(settings["settings"]) +
             R"(,"seed":)" + std::to_string(host_.random_seed("python")) + "}");
    }

    void reconcile(const joulie::Cluster& cluster, joulie::Plan& plan) override {
        const joulie::queries::Send send = [&](const joulie::Control& control) { return plan.control(control); };
        const std::string next_call_s =
            call("reconcile", [&](std::string_view query) { return joulie::queries::answer(cluster, send, query); });
        if (!next_call_s.empty()) plan.call_at(joulie::from_seconds(std::stod(next_call_s)));
    }

    void summarize(joulie::Time /*end*/, joulie::Writer& out) override {
        const Value documents = host_.parse_documents("the result of summarize()", call("summarize"));
        for (const Value item : documents.items().front().items()) out.set(std::string(item.key()), item);
    }

private:
    /// Answers Python's queries until it gives its result.
    std::string call(std::string_view request, const std::function<std::string(std::string_view)>& answer = {}) {
        python_.send(request);
        std::string message = python_.receive();
        for (; message.starts_with(kQuery); message = python_.receive())
            python_.send(answer(std::string_view(message).substr(1)));
        if (message.starts_with(kDone)) return message.substr(1);
        if (message.starts_with(kBadInput)) throw joulie::InputError(message.substr(1));
        throw std::runtime_error(message.substr(1));
    }

    joulie::Host host_;
    joulie::python::Interpreter python_;
};

}  // namespace

JOULIE_PLUGIN("python", "1.0.0", PythonPolicy)
