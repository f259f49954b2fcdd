# y = a * x + y on VideoCore IV. Each QPU takes rows of 16 floats: x by the TMU, and y by DMA through
# a row of the VPM that is its own.
# Uniforms: a, x, y, the number of rows, the QPU's number, and how many there are.
.set a, rb0
.set x, ra0
.set y, ra1
.set rows, ra2
.set number, ra3
.set others, ra4

        mov a, unif
        shl r0, elem_num, 2
        add x, unif, r0
        mov y, unif
        mov rows, unif
        mov number, unif
        sub others, unif, 1
        shl r3, number, 4
        mov r2, 64
:row
        mov t0s, x
        mov r0, vdr_setup_0(3, 16, 1, vdr_h32(1, 0, 0))
        or vr_setup, r0, r3
        mov vr_addr, y
        read vr_wait
        mov r0, vpm_setup(1, 1, h32(0))
        or vr_setup, r0, number
        or vw_setup, r0, number;        ldtmu0
        fmul r1, r4, a
        fadd vpm, vpm, r1
        shl r1, r3, 3
        mov r0, vdw_setup_0(1, 16, dma_h32(0, 0))
        or vw_setup, r0, r1
        mov vw_addr, y
        sub.setf rows, rows, 1
        brr.anynz -, r:row
        add x, x, r2
        add y, y, r2
        read vw_wait

# The first QPU waits for the others, and then tells the host.
        mov.setf -, number
        brr.anynz -, r:end
        srel -, 0
        nop
        nop
:await
        sub.setf others, others, 1
        brr.allnn -, r:await
        sacq -, 0
        nop
        nop
        mov irq, 1
:end
        thrend
        nop
        nop
