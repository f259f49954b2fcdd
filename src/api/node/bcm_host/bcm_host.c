#include "api/node/bcm_host/bcm_host.h"

#include "api/node/peripherals.h"

void bcm_host_init(void)
{
}

void bcm_host_deinit(void)
{
}

unsigned bcm_host_get_peripheral_address(void)
{
    return PI_3_PERIPHERALS;
}

unsigned bcm_host_get_peripheral_size(void)
{
    return PERIPHERALS_SIZE;
}

unsigned bcm_host_get_sdram_address(void)
{
    return UNCACHED_ALIAS;
}

int bcm_host_get_model_type(void)
{
    return PI_3_REVISION >> 4 & 0xff;
}

int bcm_host_get_processor_id(void)
{
    return PI_3_REVISION >> 12 & 0xf;
}

int bcm_host_is_model_pi4(void)
{
    return 0;
}
