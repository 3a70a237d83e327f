# The Python package: python/tilerank in the build folder, and what `pip install` puts in a wheel.
set(PYTHON_PACKAGE ${PROJECT_BINARY_DIR}/python/tilerank)
file(GLOB PYTHON_SOURCES CONFIGURE_DEPENDS sim/python/tilerank/*.py sim/python/tilerank/py.typed)

add_executable(python_fields sim/package/python_fields.c)
target_link_libraries(python_fields PRIVATE tilerank::tilerank)
add_custom_command(
  OUTPUT ${PYTHON_PACKAGE}/_fields.py
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${PYTHON_PACKAGE}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PYTHON_PACKAGE}
  COMMAND ${CMAKE_COMMAND} -E copy ${PYTHON_SOURCES} ${PYTHON_PACKAGE}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:tilerank_library> ${PYTHON_PACKAGE}/libtilerank.so
  COMMAND python_fields ${PYTHON_PACKAGE}/_fields.py
  DEPENDS python_fields tilerank_library ${PYTHON_SOURCES}
  VERBATIM)
add_custom_target(python ALL DEPENDS ${PYTHON_PACKAGE}/_fields.py)

install(DIRECTORY ${PYTHON_PACKAGE} DESTINATION . COMPONENT python EXCLUDE_FROM_ALL
        PATTERN __pycache__ EXCLUDE)
