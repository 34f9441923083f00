// A SoundSource that forwards the lab membrane's samples and prints them in the course's format.
#pragma once

#include "fem/lab/lab.h"

typedef struct LabPrinter {
  Lab *lab;
  LabMembrane membrane;
  bool prints_pickup, prints_grid; // what to print after each step
  bool has_printed_grid;
} LabPrinter;

SoundSource lab_printer_get_source(LabPrinter *printer);
