# Compiles each module of the package that imports cython. Python prefers the compiled file.

cmake_path(SET source_root NORMALIZE "${PROJECT_SOURCE_DIR}/../connector")
set(shared unbury._cython) # Cython's own support code, once for all the modules
# Bounds checks stay on. They also catch a view that was never set, as its length is 0.
set(directives infer_types=True,cpow=True,initializedcheck=False,show_performance_hints=False)

function(add_compiled_module path)
  string(REPLACE "/" "." target "${path}")
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH folder)
  python_add_library(${target} MODULE USE_SABI 3.11 WITH_SOABI ${target}.c)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder})
  # Fused multiply-adds would make results depend on the processor.
  target_compile_options(${target} PRIVATE -fwrapv -ffp-contract=off)
  install(TARGETS ${target} DESTINATION ${folder})
endfunction()

# `cython` goes by its bare name, so that a new build environment does not outdate every file.
add_custom_command(OUTPUT ${shared}.c COMMAND cython --generate-shared=_cython.c
  COMMAND ${CMAKE_COMMAND} -E rename _cython.c ${shared}.c VERBATIM)
add_compiled_module(unbury/_cython)

file(GLOB_RECURSE modules RELATIVE "${source_root}" "${source_root}/unbury/core/*.py")
file(GLOB_RECURSE declarations "${source_root}/unbury/*.pxd")
foreach(module IN LISTS modules)
  file(STRINGS "${source_root}/${module}" imports REGEX "^(import|from) cython")
  if(imports)
    string(REGEX REPLACE "\\.py$" "" path "${module}")
    string(REPLACE "/" "." name "${path}")
    add_custom_command(
      OUTPUT ${name}.c
      COMMAND cython -3 --shared=${shared} -X ${directives} -o "${PROJECT_BINARY_DIR}/${name}.c" ${module}
      WORKING_DIRECTORY "${source_root}"
      DEPENDS "${source_root}/${module}" ${declarations}
      VERBATIM)
    add_compiled_module(${path})
  endif()
endforeach()
