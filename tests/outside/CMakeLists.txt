# Somebody else's project. It fetches tilerank from TILERANK_GIT if that is set, and else finds an
# installed one.
cmake_minimum_required(VERSION 3.18)
project(outside LANGUAGES C)

if(TILERANK_GIT)
  include(FetchContent)
  FetchContent_Declare(tilerank GIT_REPOSITORY ${TILERANK_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(tilerank)
else()
  find_package(tilerank 0.1 REQUIRED)
endif()

foreach(name ask explore schedule sweep)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE tilerank::tilerank)
endforeach()
