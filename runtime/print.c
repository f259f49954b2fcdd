#include <stdio.h>
#include <stdlib.h>
#include <vx_intrinsics.h>
#include <vx_print.h>

void vx_putchar(int c)
{
    ((volatile char *)IO_COUT_ADDR)[(unsigned)vx_hart_id() % IO_COUT_SIZE] = (char)c;
}

int vx_vprintf(const char *format, va_list arguments)
{
    return vprintf(format, arguments);
}

int vx_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int count = vprintf(format, arguments);
    va_end(arguments);
    return count;
}

void vx_putint(int value, int base)
{
    char digits[34];
    fputs(itoa(value, digits, base), stdout);
}

void vx_putfloat(float value, int precision)
{
    printf("%.*f", precision, (double)value);
}
