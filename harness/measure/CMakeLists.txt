clleak_add_library(measure
  SOURCES catalogue.c ceilings.c devices.c drivers.c environment.c interrupt.c own_case.c process.c procfs.c
          recording.c rig.c system.c trial.c worker.c
  USES clleak_store clleak_wire)
