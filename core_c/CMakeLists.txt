cmake_minimum_required(VERSION 3.26)
project(unbury_kernel LANGUAGES C)

option(UNBURY_SANITIZE "Make warnings, memory errors and undefined behaviour fatal" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
find_package(Python REQUIRED COMPONENTS Interpreter Development.SABIModule)

if(UNBURY_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -g1 -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()

add_custom_command(
  OUTPUT binding.c
  COMMAND Python::Interpreter "${PROJECT_SOURCE_DIR}/emit_binding.py" binding.c
  DEPENDS emit_binding.py pseudo_cliques.h
  VERBATIM)

set(sources graph.c ranking.c search.c)
python_add_library(_kernel MODULE USE_SABI 3.11 WITH_SOABI binding.c ${sources})
target_include_directories(_kernel PRIVATE .)

if(UNBURY_SANITIZE)
  set_source_files_properties(${sources} PROPERTIES
    COMPILE_OPTIONS "-Wall;-Wextra;-Wconversion;-Wshadow;-Werror")
endif()
install(TARGETS _kernel DESTINATION unbury)

include(loops.cmake)
