find_package(fmt REQUIRED)
find_file(JOULIE_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
  DOC "Chart.js 3, as Debian's libjs-chart.js has it")
find_file(JOULIE_CHART_JS_LICENCE copyright PATHS /usr/share/doc/libjs-chart.js NO_DEFAULT_PATH
  DOC "The licence of Chart.js, which goes into each report")

# embed(<variable> <file>): reads the file for assets.cpp.in, and configures again when it changes.
macro(embed variable file)
  file(READ "${file}" ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
endmacro()

embed(style report.css)
embed(script report.js)
embed(library "${JOULIE_CHART_JS}")
# Slim images may lack /usr/share/doc. The library's own banner still names its authors and its licence.
if(JOULIE_CHART_JS_LICENCE)
  embed(licence "${JOULIE_CHART_JS_LICENCE}")
endif()
configure_file(assets.cpp.in assets.cpp @ONLY)

joulie_add_plugin(report
  SOURCES answer.cpp charts.cpp grid_view.cpp limits.cpp page.cpp plugin_views.cpp report.cpp search_view.cpp
    study.cpp tables.cpp "${CMAKE_CURRENT_BINARY_DIR}/assets.cpp"
  LIBRARIES csv-file summary table fmt::fmt)
