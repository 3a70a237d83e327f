# What `cmake --install` and `cpack` deliver.
set(PACKAGE_FOLDER ${CMAKE_INSTALL_LIBDIR}/cmake/tilerank)

install(TARGETS tilerank)
install(TARGETS tilerank_library EXPORT tilerank)
install(DIRECTORY include/tilerank TYPE INCLUDE)
install(FILES docs/tilerank.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN *.1 EXCLUDE)
install(EXPORT tilerank FILE tilerank-config.cmake NAMESPACE tilerank::
        DESTINATION ${PACKAGE_FOLDER})
if(TARGET tilerank-probe) # on request only, as it would make the package depend on a BLAS
  install(TARGETS tilerank-probe COMPONENT probe EXCLUDE_FROM_ALL)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(tilerank-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tilerank-config-version.cmake DESTINATION ${PACKAGE_FOLDER})

# Paths are relative to the file, so that any --prefix works.
file(RELATIVE_PATH HEADERS ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(sim/package/tilerank.pc.in tilerank.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tilerank.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tilerank developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, fonts-dejavu-core")
include(CPack)
