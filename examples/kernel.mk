# Builds a Vortex kernel with the variables by which upstream's Makefiles name their tools.
VX_CFLAGS = -O3 -march=rv32imaf -mabi=ilp32f -mcmodel=medany -fno-rtti -fno-exceptions \
	-Xclang -target-feature -Xclang +vortex

all: kernel.bin kernel.dump

kernel.elf: primes.c
	$(VX_CXX) $(VX_CFLAGS) $< -o $@

kernel.bin: kernel.elf
	$(VX_CP) -O binary $< $@

kernel.dump: kernel.elf
	$(VX_DP) -d $< > $@
