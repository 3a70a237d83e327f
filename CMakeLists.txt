cmake_minimum_required(VERSION 3.18)
project(
  tilerank
  VERSION 0.2.0
  DESCRIPTION "Simulator and performance model for sharded matrix work on accelerators"
  LANGUAGES C)

option(TILERANK_TESTS "Build the Criterion tests and the examples" OFF)
option(TILERANK_STRICT "Turn compiler warnings into errors" OFF)
option(TILERANK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TILERANK_FUZZ "Build the libFuzzer targets; needs clang and TILERANK_SANITIZE" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1") # keeps assertions: a bug must stop the run, not bend a number
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused multiply-adds would make results depend on the processor.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wmissing-prototypes
                    -Wno-missing-field-initializers -ffp-contract=off)
if(TILERANK_STRICT)
  add_compile_options(-Werror)
endif()
if(TILERANK_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined,float-cast-overflow
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(TILERANK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(TILERANK_NEEDS REQUIRED IMPORTED_TARGET gsl sqlite3 yaml-0.1 jansson yajl zlib)
find_library(CSV_LIBRARY csv REQUIRED)

# data/ and plots/ are built into the program, so that an installed binary needs no checkout. The
# measurements only check it.
file(GLOB_RECURSE BUILT_IN CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} data/* plots/* sim/*.bash)
list(FILTER BUILT_IN EXCLUDE REGEX "^data/measurements/")
add_custom_command(
  OUTPUT built_in_files.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${BUILT_IN}" -DOUTPUT=${PROJECT_BINARY_DIR}/built_in_files.c
          -P model/base/embed.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS ${BUILT_IN} model/base/embed.cmake
  VERBATIM)

# The program and the tests link these objects whole. The library exports only the public API.
file(GLOB_RECURSE LIBRARY_SOURCES CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} model/*.c sim/*.c)
list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "^sim/(cli|package|probe)/")
add_library(tilerank_objects OBJECT ${LIBRARY_SOURCES} built_in_files.c)
target_include_directories(tilerank_objects PUBLIC include ${PROJECT_SOURCE_DIR})
target_compile_definitions(tilerank_objects PUBLIC _XOPEN_SOURCE=700
                                                   TR_VERSION="${PROJECT_VERSION}")
target_link_libraries(tilerank_objects PUBLIC PkgConfig::TILERANK_NEEDS ${CSV_LIBRARY}
                                              Threads::Threads m)

add_library(tilerank_library SHARED)
add_library(tilerank::tilerank ALIAS tilerank_library)
set_target_properties(tilerank_library PROPERTIES OUTPUT_NAME tilerank EXPORT_NAME tilerank
                                                  VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_libraries(tilerank_library PRIVATE $<BUILD_INTERFACE:tilerank_objects>)
target_include_directories(
  tilerank_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# A project that fetches tilerank wants only the library.
if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  return()
endif()

file(GLOB_RECURSE PROGRAM_SOURCES CONFIGURE_DEPENDS sim/cli/*.c)
add_executable(tilerank ${PROGRAM_SOURCES})
target_link_libraries(tilerank PRIVATE tilerank_objects)

add_subdirectory(sim/probe)
if(NOT TILERANK_SANITIZE) # Python cannot load a sanitized library
  include(sim/package/python.cmake)
endif()
include(sim/package/install.cmake)
if(TILERANK_TESTS)
  add_subdirectory(tests)
endif()
if(TILERANK_TESTS OR TILERANK_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
