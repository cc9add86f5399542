// What other programs send: HTTP clients, the Python package and the Kubernetes API server.
#include <fmt/core.h>

#include <cmath>
#include <joulie/testing/cluster.hpp>

#include "cluster/kubernetes/credentials.hpp"
#include "cluster/kubernetes/node_entries.hpp"
#include "lib/cluster-queries/queries.hpp"
#include "sink/http/access.hpp"
#include "sink/http/bodies.hpp"
#include "sink/http/promql.hpp"
#include "targets.hpp"

namespace joulie::fuzz {
namespace {

void check_control(const live::ControlBody& control) {
    require(!control.fault.empty() || (std::isfinite(control.value) && control.gpu >= JOULIE_ALL_GPUS),
            "a control that has no fault has a finite value and a GPU");
}

void http_body(const std::string& body) {
    accepts([&] { check_control(live::read_control(body, "n")); });
    accepts([&] { std::ranges::for_each(live::read_controls(body), check_control); });
    accepts([&] { require(live::read_step(body) <= to_seconds(366 * kDay), "a step is at most a year"); });
    for (const live::Record& record : live::split_records(body))
        require(record.text.find('\n') == std::string::npos, "a record is one line", record.text);
    const Pod pod = live::read_extender_call(body).pod;
    for (const double amount : {pod.cpu_cores, pod.memory_gib, pod.gpus})
        require(std::isfinite(amount) && amount >= 0, "a pod's amounts are finite and not negative");
}

/// The input is a request's headers, and also its form.
void http_head(const std::string& input) {
    const live::Request request{.is_from_client = true,
                                .headers = live::parse_headers("POST / HTTP/1.1\r\n" + input),
                                .query = live::parse_form(input),
                                .body = input};
    request.parameter("query");
    const live::Access access({.token = "s3cret", .allowed_hosts = {"site"}, .open_controls = true});
    const auto allows = [&](live::Right right) {
        try {
            access.require(right, request);
            return true;
        } catch (const live::Refusal&) {
            return false;
        }
    };
    require(
        !allows(live::Right::kDrive) || (input.find("s3cret") != std::string::npos && allows(live::Right::kControl)),
        "only the token gives every right", input);

    std::string encoded = "query=";
    for (const unsigned char byte : input) encoded += fmt::format("%{:02X}", byte);
    require(live::parse_form(encoded) == live::Form{{"query", input}}, "a form's value reads back", input);
}

void promql(const std::string& query) {
    const live::GaugeLookup gauge = [](std::string_view name) {
        return name == "power" ? std::optional(500.0) : std::nullopt;
    };
    const live::QueryValue value = live::evaluate_query(query, gauge);
    require(!value.is_scalar || value.number, "a scalar has a value", query);
    // The brackets may pass the limit of nesting.
    accepts([&] {
        const live::QueryValue again = live::evaluate_query("(" + query + ")", gauge);
        require(again.number == value.number || std::isnan(again.number.value_or(0)), "brackets change nothing", query);
    });
}

void python_query(const std::string& query) {
    testing::FakeCluster fake;
    fake.add_node({.gpus = 2, .labels = {{"rack", "a"}}});
    fake.add_node();
    const auto send = [](const Control& control) {
        require(control.node < 2 && control.device >= JOULIE_ALL_GPUS, "a control names a node of the cluster");
        return Result::kApplied;
    };
    queries::answer(Cluster(&fake.view), send, query);
}

/// Nothing may throw until the node is made, since the replies are read on threads that catch nothing.
void kube_reply(const std::string& body) {
    using kube::Kind;
    const bool is_read = accepts([&] {
        kube::read_message(body);
        for (const Kind kind : {Kind::kNode, Kind::kPod, Kind::kTwin, Kind::kHardware, Kind::kConfigMap}) {
            kube::read_page(kind, body);
            kube::read_change(kind, body);
        }
    });
    require(is_read, "any reply can be read", body);
    const kube::Object node = kube::read_change(Kind::kNode, body).object;
    const auto hardware = std::get<kube::HardwareFacts>(kube::read_change(Kind::kHardware, body).object.facts);
    const auto advertised = kube::read_node(node.labels, std::get<kube::NodeFacts>(node.facts).allocatable);
    require(!kube::node_entries(node, advertised, hardware).empty(), "a node has an entry");
}

void exec_credential(const std::string& output) {
    const kube::Credential given = kube::read_exec_credential(output, "client.authentication.k8s.io/v1").credential;
    require(!given.token.empty() || (!given.certificate.empty() && !given.key.empty()), "a credential is whole");
}

}  // namespace

std::vector<Target> message_targets() {
    return {{"http-body", http_body},       {"http-head", http_head},   {"promql", promql},
            {"python-query", python_query}, {"kube-reply", kube_reply}, {"exec-credential", exec_credential}};
}

}  // namespace joulie::fuzz
