// A build tool, not linked into the plug-in. Prints the bundle's manifest or, given an argument, the
// description of its instruments.
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "lv2/ports.h"

#define LV2_EXTENSION(prefix, name) "@prefix " prefix ": <http://lv2plug.in/ns/ext/" name "#> .\n"

// clang-format off
static const char prefixes[] =
    "@prefix doap: <http://usefulinc.com/ns/doap#> .\n"
    "@prefix lv2: <http://lv2plug.in/ns/lv2core#> .\n"
    "@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"
    "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
    "@prefix units: <http://lv2plug.in/ns/extensions/units#> .\n"
    LV2_EXTENSION("atom", "atom") LV2_EXTENSION("log", "log") LV2_EXTENSION("midi", "midi")
    LV2_EXTENSION("patch", "patch") LV2_EXTENSION("pg", "port-groups") LV2_EXTENSION("pprops", "port-props")
    LV2_EXTENSION("rsz", "resize-port") LV2_EXTENSION("state", "state") LV2_EXTENSION("urid", "urid")
    LV2_EXTENSION("work", "worker");

#define EVENT_PORT_PROPERTIES "atom:bufferType atom:Sequence ; lv2:designation lv2:control ; rsz:minimumSize 8192 ;\n    "
#define STEREO_PORT_PREFIX "pg:group <" DRUMSYNTH_URI "output> ; lv2:designation "
static_assert(2 * DRUMSYNTH_MAX_PATH_BYTES <= 8192, "rsz:minimumSize must hold a message with a path");

static const struct {
  const char *symbol, *name, *classes, *properties;
} fixed_ports[FIRST_CONTROL_PORT] = {
  [PORT_EVENTS_IN] = {"events", "MIDI", "lv2:InputPort, atom:AtomPort", EVENT_PORT_PROPERTIES "atom:supports midi:MidiEvent, patch:Message"},
  [PORT_EVENTS_OUT] = {"replies", "Replies", "lv2:OutputPort, atom:AtomPort", EVENT_PORT_PROPERTIES "atom:supports patch:Message"},
  [PORT_LEFT] = {"left", "Left", "lv2:OutputPort, lv2:AudioPort", STEREO_PORT_PREFIX "pg:left"},
  [PORT_RIGHT] = {"right", "Right", "lv2:OutputPort, lv2:AudioPort", STEREO_PORT_PREFIX "pg:right"},
  [PORT_LATENCY] = {"latency", "Latency", "lv2:OutputPort, lv2:ControlPort",
                    "lv2:designation lv2:latency ; lv2:portProperty lv2:reportsLatency, lv2:integer, pprops:notOnGUI ;\n"
                    "    units:unit units:frame ; lv2:minimum 0 ; lv2:maximum 1024"},
};
// clang-format on

static void print_port_header(int index, const char *classes, const char *symbol, const char *name) {
  printf(" ;\n  lv2:port [\n    a %s ; lv2:index %d ; lv2:symbol \"%s\" ; lv2:name \"%s\" ;\n    ", classes,
         index, symbol, name);
}

static void print_control_port(int index, DrumsynthControlInfo info) {
  static const char *const units[][2] = {{"semitones", "semitone12TET"}, {"%", "pc"}, {"dB", "db"}};
  static const char *const properties[] = {[DRUMSYNTH_CONTROL_LOGARITHMIC] = "pprops:logarithmic",
                                           [DRUMSYNTH_CONTROL_TOGGLE] = "lv2:toggled",
                                           [DRUMSYNTH_CONTROL_CHOICE] = "lv2:integer, lv2:enumeration"};
  print_port_header(index, "lv2:InputPort, lv2:ControlPort", info.id, info.name);
  printf("lv2:minimum %g ; lv2:default %g ; lv2:maximum %g ;\n", info.min, info.default_value, info.max);
  // LV2 allows a later release to add a port only if its connection is optional.
  puts("    lv2:portProperty lv2:connectionOptional ;");
  for (size_t i = 0; i < COUNT_OF(units); i++)
    if (strcmp(info.unit, units[i][0]) == 0) printf("    units:unit units:%s ;\n", units[i][1]);
  if (properties[info.type]) printf("    lv2:portProperty %s ;\n", properties[info.type]);
  if (info.group_id) printf("    pg:group <" DRUMSYNTH_URI "%s-controls> ;\n", info.group_id);
  for (int i = 0; info.choices && i <= (int)info.max; i++)
    printf("    lv2:scalePoint [ rdfs:label \"%s\" ; rdf:value %d ] ;\n", info.choices[i], i);
  printf("    rdfs:comment \"%s\"\n  ]", info.description);
}

static void print_instrument(const Instrument *instrument) {
  printf("\n<%s> a lv2:Parameter ; rdfs:label \"%s\" ; rdfs:range atom:Path .\n", instrument->file_uri,
         instrument->file_label);
  printf(
      "\n<%s> a lv2:Plugin, lv2:InstrumentPlugin ;\n"
      "  doap:name \"%s\" ; rdfs:comment \"%s\" ;\n"
      "  doap:license <http://opensource.org/licenses/MIT> ;\n"
      "  lv2:minorVersion %d ; lv2:microVersion %d ;\n"
      "  lv2:requiredFeature urid:map, work:schedule ;\n"
      "  lv2:optionalFeature lv2:hardRTCapable, log:log, state:threadSafeRestore ;\n"
      "  lv2:extensionData state:interface, work:interface ;\n"
      "  pg:mainOutput <" DRUMSYNTH_URI "output> ; patch:writable <%s>",
      instrument->uri, instrument->name, instrument->comment, PORTS_VERSION, MICRO_VERSION,
      instrument->file_uri);
  for (int i = 0; i < FIRST_CONTROL_PORT; i++) {
    print_port_header(i, fixed_ports[i].classes, fixed_ports[i].symbol, fixed_ports[i].name);
    printf("%s\n  ]", fixed_ports[i].properties);
  }
  for (int i = 0; i < drumsynth_get_control_count(instrument->id); i++)
    print_control_port(FIRST_CONTROL_PORT + i, drumsynth_get_control_info(instrument->id, i));
  puts(" .");
}

static void print_bundle_description(void) {
  puts("\n<" DRUMSYNTH_URI
       "output> a pg:StereoGroup, pg:OutputGroup ; lv2:symbol \"output\" ; lv2:name \"Output\" .");
  const char *previous_group_id = nullptr;
  for (int i = 0; i < drumsynth_get_control_count(DRUMSYNTH_INSTRUMENT_KIT); i++) {
    const DrumsynthControlInfo info = drumsynth_get_control_info(DRUMSYNTH_INSTRUMENT_KIT, i);
    if (info.group_id && info.group_id != previous_group_id)
      printf("<" DRUMSYNTH_URI "%s-controls> a pg:InputGroup ; lv2:symbol \"%s\" ; lv2:name \"%s\" .\n",
             info.group_id, info.group_id, info.group_name);
    previous_group_id = info.group_id;
  }
  for (int i = 0; i < INSTRUMENT_COUNT; i++) print_instrument(&instruments[i]);
}

int main(int argc, char **) {
  fputs(prefixes, stdout);
  if (argc > 1) print_bundle_description();
  for (int i = 0; argc == 1 && i < INSTRUMENT_COUNT; i++)
    printf("\n<%s> a lv2:Plugin ; lv2:binary <drumsynth.so> ; rdfs:seeAlso <drumsynth.ttl> .\n",
           instruments[i].uri);
  return fflush(stdout) != 0;
}
