add_library(summary INTERFACE)
target_include_directories(summary INTERFACE "${PROJECT_SOURCE_DIR}/plugins")
