# The host as a library, from the same objects as the program.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map")
add_library(joulie-library MODULE library/library.cpp)
target_link_libraries(joulie-library PRIVATE core-run cluster-queries)
target_link_options(joulie-library PRIVATE "LINKER:--version-script=${exports}" "LINKER:--no-undefined")
# GCC 12 warns falsely about the move of a long string.
target_link_options(joulie-library PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>")
set_target_properties(joulie-library PROPERTIES OUTPUT_NAME joulie
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib" LINK_DEPENDS "${exports}")
add_dependencies(product joulie-library)
install(TARGETS joulie-library DESTINATION lib)

# The package has a folder to itself, which any Python can put on its path. Debian's finds it through joulie.pth.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/python" "${PROJECT_BINARY_DIR}/lib/joulie")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/joulie" "${PROJECT_BINARY_DIR}/python/joulie" SYMBOLIC)
file(CREATE_LINK ../../python "${PROJECT_BINARY_DIR}/lib/joulie/python" SYMBOLIC)
install(DIRECTORY joulie DESTINATION lib/joulie/python PATTERN __pycache__ EXCLUDE)
install(FILES joulie.pth DESTINATION lib/python3/dist-packages)
