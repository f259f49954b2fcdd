/* What heddle has of the Raspberry Pi's libbcm_host. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)
void bcm_host_init(void);
void bcm_host_deinit(void);
unsigned bcm_host_get_peripheral_address(void);
unsigned bcm_host_get_peripheral_size(void);
unsigned bcm_host_get_sdram_address(void);
int bcm_host_get_model_type(void);
int bcm_host_get_processor_id(void);
int bcm_host_is_model_pi4(void);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
