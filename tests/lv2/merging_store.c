#include "lv2/merging_store.h"

#include <lv2/state/state.h>

#include "support/testing.h"

static StoredProperty *find_property(MergingStore *store, LV2_URID key) {
  for (size_t i = 0; i < store->property_count; i++)
    if (store->properties[i].key == key) return &store->properties[i];
  return nullptr;
}

static LV2_State_Status store_property(LV2_State_Handle handle, uint32_t key, const void *value, size_t size,
                                       uint32_t type, [[maybe_unused]] uint32_t flags) {
  MergingStore *store = handle;
  StoredProperty *property = find_property(store, key);
  if (!property) {
    ck_assert_uint_lt(store->property_count, COUNT_OF(store->properties));
    property = &store->properties[store->property_count++];
    *property = (StoredProperty){.key = key, .type = type};
  }
  ck_assert_uint_eq(type, property->type);
  ck_assert(size > 0 && size <= sizeof property->value);
  memcpy(property->value, value, size);
  property->size = size;
  return LV2_STATE_SUCCESS;
}

static const void *retrieve_property(LV2_State_Handle handle, uint32_t key, size_t *size, uint32_t *type,
                                     uint32_t *flags) {
  const StoredProperty *property = find_property(handle, key);
  if (!property) return nullptr;
  *size = property->size;
  *type = property->type;
  *flags = LV2_STATE_IS_POD;
  return property->value;
}

void merging_store_put(MergingStore *store, const char *key, const char *type, const void *value,
                       size_t size) {
  store_property(store, host_map_uri(key), value, size, host_map_uri(type), LV2_STATE_IS_POD);
}

static const LV2_State_Interface *get_state_interface(const Host *host) {
  return lilv_instance_get_extension_data(host->instance, LV2_STATE__interface);
}

static const LV2_Feature *const no_features[] = {nullptr};

void merging_store_save(MergingStore *store, Host *host) {
  const LV2_State_Status status = get_state_interface(host)->save(
      lilv_instance_get_handle(host->instance), store_property, store, LV2_STATE_IS_POD, no_features);
  ck_assert_int_eq(status, LV2_STATE_SUCCESS);
}

void merging_store_restore(MergingStore *store, Host *host) {
  const LV2_State_Status status = get_state_interface(host)->restore(
      lilv_instance_get_handle(host->instance), retrieve_property, store, 0, no_features);
  ck_assert_int_eq(status, LV2_STATE_SUCCESS);
}
