// State storage that behaves as Carla's: a save never removes a key, and never changes the type that a key
// was first stored with.
#pragma once

#include "support/lv2_host.h"

typedef struct StoredProperty {
  LV2_URID key, type;
  size_t size;
  alignas(uint64_t) char value[4096];
} StoredProperty;

// Zeroed, it is empty.
typedef struct MergingStore {
  size_t property_count;
  StoredProperty properties[32];
} MergingStore;

// Fails the test if the value is empty, or if `key` already has another type, as Carla would corrupt the
// value.
void merging_store_put(MergingStore *store, const char *key, const char *type, const void *value,
                       size_t size);

void merging_store_save(MergingStore *store, Host *host);
void merging_store_restore(MergingStore *store, Host *host);
