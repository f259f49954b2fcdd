/* The console. Each thread has its own line in the making. <stdio.h> prints there too. */
#pragma once

#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

int vx_printf(const char *format, ...);
int vx_vprintf(const char *format, va_list arguments);
void vx_putchar(int c);
void vx_putint(int value, int base);
void vx_putfloat(float value, int precision);

#ifdef __cplusplus
}
#endif
