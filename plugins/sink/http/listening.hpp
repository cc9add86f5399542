// Opens the socket on which the server listens.
#pragma once

#include <fmt/core.h>
#include <netdb.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <joulie/error.hpp>
#include <joulie/suggest.hpp>
#include <memory>
#include <system_error>

namespace joulie::live {

using Addresses = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

/// As in Go, an empty host means every interface.
inline Addresses resolve(const std::string& address) {
    const size_t colon = address.rfind(':');
    const std::string port = address.substr(colon + 1);
    uint16_t number = 0;
    const auto [end, fault] = std::from_chars(port.data(), port.data() + port.size(), number);
    if (colon == std::string::npos || fault != std::errc() || *end != '\0') {
        throw InputError("cannot listen on " + quote(address) + "; expected HOST:PORT, as in 127.0.0.1:18080");
    }
    std::string host = colon == 0 ? "0.0.0.0" : address.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int status = getaddrinfo(host.c_str(), port.c_str(), &hints, &found); status != 0) {
        throw InputError("cannot listen on " + address + ": " + gai_strerror(status));
    }
    return {found, freeaddrinfo};
}

struct Listening {
    int socket;       ///< The caller's to close.
    std::string url;  ///< With the port that was bound.
    bool is_loopback;
};

/// `address` is HOST:PORT.
inline Listening listen_on(const std::string& address) {
    const Addresses found = resolve(address);
    const int opened = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    // This lets a restart take the port at once. SO_REUSEPORT would let two servers share it.
    const int on = 1;
    if (opened < 0 || setsockopt(opened, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(opened, found->ai_addr, found->ai_addrlen) != 0 || listen(opened, SOMAXCONN) != 0) {
        const std::string cause = std::generic_category().message(errno);
        close(opened);
        throw InputError("cannot listen on " + address + ": " + cause + "; choose another address with --listen");
    }
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getsockname(opened, found->ai_addr, &found->ai_addrlen);
    getnameinfo(found->ai_addr, found->ai_addrlen, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    const std::string name = found->ai_family == AF_INET6 ? fmt::format("[{}]", host.data()) : host.data();
    return {opened, "http://" + name + ":" + port.data(), name.starts_with("127.") || name == "[::1]"};
}

}  // namespace joulie::live
