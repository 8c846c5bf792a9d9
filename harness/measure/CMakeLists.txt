clleak_add_library(measure
  SOURCES cards.c catalogue.c ceilings.c census.c clues.c conclusion.c devices.c drivers.c environment.c fdinfo.c
          gauge.c gauge_amd.c gauge_fdinfo.c gauge_nvml.c gauge_process.c gauge_proof.c inquiry.c
          installed_gpus.c interrupt.c job.c own_case.c
          process.c procfs.c program.c recording.c rig.c site_findings.c site_history.c sleuth.c smaps.c stacks.c subject.c
          system.c trial.c watch.c watch_gauge.c witness.c worker.c
  USES clleak_store clleak_wire ${CMAKE_DL_LIBS})

pkg_check_modules(Libdw IMPORTED_TARGET libdw)
if(Libdw_FOUND)
  target_sources(clleak_measure PRIVATE symbols_libdw.c)
  target_link_libraries(clleak_measure PRIVATE PkgConfig::Libdw)
else()
  target_sources(clleak_measure PRIVATE symbols_none.c)
endif()
