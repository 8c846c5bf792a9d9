add_executable(clleak accept.c analyze.c bundle.c compare.c config.c devices.c exit_status.c history.c job_process.c
    list.c main.c manual.c merge.c options.c output.c plan.c progress.c provenance.c report.c resume.c run.c runner.c
    tolerances.c variants.c watch.c)
target_link_libraries(clleak PRIVATE clleak_bundle)
target_compile_definitions(clleak PRIVATE CLLEAK_VERSION="${PROJECT_VERSION}")
set_target_properties(clleak PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(clleak clleak-worker clleak-layer clleak-watch clleak-ballast clleak_cases)
if(CLLEAK_PORTABLE)
  # As the older kind of search path, which also holds for what those libraries need.
  set_target_properties(clleak PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/clleak/libraries")
  target_link_options(clleak PRIVATE LINKER:--disable-new-dtags)
endif()
