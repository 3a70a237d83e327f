pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB_RECURSE TEST_SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER TEST_SOURCES EXCLUDE REGEX "^(bench|fuzz|outside)/")
add_executable(tilerank-tests ${TEST_SOURCES})
target_link_libraries(tilerank-tests PRIVATE tilerank_objects PkgConfig::CRITERION)
target_compile_definitions(tilerank-tests PRIVATE TR_PROGRAM="$<TARGET_FILE:tilerank>"
                                                  TR_CHECKOUT="${PROJECT_SOURCE_DIR}")
# Criterion's macros convert freely, and their expansions are slow to optimise.
target_compile_options(tilerank-tests PRIVATE -O0 -Wno-conversion -Wno-missing-prototypes)
add_dependencies(tilerank-tests tilerank)

# The examples see only what a user of the library sees.
foreach(name ask explore schedule sweep)
  add_executable(example-${name} ${PROJECT_SOURCE_DIR}/docs/examples/${name}.c)
  target_link_libraries(example-${name} PRIVATE tilerank::tilerank)
  add_dependencies(tilerank-tests example-${name})
endforeach()
