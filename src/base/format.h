// Text formatting with '.' as the decimal separator, whatever locale the host program has set.
#pragma once

#include <stdarg.h>
#include <stddef.h>

// Like snprintf() and vsnprintf(). `size` must be positive.
int format_text(char *buffer, size_t size, const char *format, ...) __attribute__((format(printf, 3, 4)));
int format_text_v(char *buffer, size_t size, const char *format, va_list arguments)
    __attribute__((nonnull(1, 3)));
