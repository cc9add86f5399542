find_package(Boost 1.74 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

joulie_add_plugin(kubernetes
  SOURCES api.cpp client.cpp connection.cpp credentials.cpp kubernetes.cpp manifests.cpp node_entries.cpp nodes.cpp
          objects.cpp pods.cpp program.cpp progress.cpp tls.cpp
  LIBRARIES job-record kube-node Boost::headers nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::httplib
            Threads::Threads time-zone value-json)
