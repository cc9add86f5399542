find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

joulie_add_plugin(http
  SOURCES bodies.cpp connection_pool.cpp debug_folder.cpp driver.cpp extender.cpp http_sink.cpp instant_query.cpp live_run.cpp
          message.cpp metrics.cpp node_reports.cpp promql.cpp reports.cpp server.cpp
  LIBRARIES csv-file job-record kube-node stepper fmt::fmt PkgConfig::httplib PkgConfig::prometheus Threads::Threads time-zone
  DATA http.openapi.yaml http.page.css http.page.html http.page.js)
