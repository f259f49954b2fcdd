# C = A * B for the Raspberry Pi 4's QPUs. qpu_sgemm.c is the host program.
#
# A work-group is one thread, and makes a tile of 16 by 16: a row of it in each of rf16 to rf31.
# For each k it loads a column of A and a row of B, spreads each lane of the column over r5 in
# turn, and adds r5 times the row. Two threads share a QPU, so one computes while the other waits
# for memory. Accumulators and flags do not survive such a switch.
#
# rf3, rf4, rf5  each lane's address in A, B and C
# rf6            steps of k that are left
# rf7, rf8       bytes in a row of A; of B and C

    shr r0, rf0, -16          ; nop                                         # y; shifts are mod 32
    shl r1, rf0, -16          ; nop
    eidx r2                   ; nop                       ; ldunifrf.rf3
    nop                       ; nop                       ; ldunifrf.rf4
    nop                       ; nop                       ; ldunifrf.rf5
    nop                       ; nop                       ; ldunifrf.rf6
    nop                       ; nop                       ; ldunifrf.rf8
    shl rf7, rf6, 2           ; nop
    shl r0, r0, 4             ; nop                                         # its first row
    shr r1, r1, 12            ; nop                                         # and its first column
    add r3, r0, r2            ; umul24 r0, r0, rf8
    add r1, r1, r2            ; umul24 r3, r3, rf7
    shl r1, r1, 2             ; add rf3, rf3, r3
    add rf4, rf4, r1          ; add rf5, rf5, r1
    add rf5, rf5, r0          ; mov r3, 0
    or rf16, r3, r3           ; mov rf17, r3
    or rf18, r3, r3           ; mov rf19, r3
    or rf20, r3, r3           ; mov rf21, r3
    or rf22, r3, r3           ; mov rf23, r3
    or rf24, r3, r3           ; mov rf25, r3
    or rf26, r3, r3           ; mov rf27, r3
    or rf28, r3, r3           ; mov rf29, r3
    or rf30, r3, r3           ; mov rf31, r3

# r3 holds the last product of the step before.
step:
    or tmua, rf3, rf3         ; add rf3, rf3, 4
    or tmua, rf4, rf4         ; add rf4, rf4, rf8         ; thrsw
    fadd rf31, rf31, r3       ; nop
    sub rf6, rf6, 1           ; nop
    nop                       ; nop                       ; ldtmu.r0
    nop                       ; nop                       ; ldtmu.r1
    or.pushz -, rf6, rf6      ; mov r5rep, r0
    nop                       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -1
    fadd rf16, rf16, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -2
    fadd rf17, rf17, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -3
    fadd rf18, rf18, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -4
    fadd rf19, rf19, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -5
    fadd rf20, rf20, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -6
    fadd rf21, rf21, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -7
    fadd rf22, rf22, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -8
    fadd rf23, rf23, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -9
    fadd rf24, rf24, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -10
    fadd rf25, rf25, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -11
    fadd rf26, rf26, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -12
    fadd rf27, rf27, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -13
    fadd rf28, rf28, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -14
    b.na0 step                                                              # after three more
    fadd rf29, rf29, r3       ; fmul r3, r5, r1
    nop                       ; mov r5rep, r0             ; rot -15
    fadd rf30, rf30, r3       ; fmul r3, r5, r1

    fadd rf31, rf31, r3       ; nop
    or tmud, rf16, rf16       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf17, rf17       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf18, rf18       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf19, rf19       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf20, rf20       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf21, rf21       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf22, rf22       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf23, rf23       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf24, rf24       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf25, rf25       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf26, rf26       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf27, rf27       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf28, rf28       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf29, rf29       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf30, rf30       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    or tmud, rf31, rf31       ; nop
    or tmua, rf5, rf5         ; add rf5, rf5, rf8
    tmuwt -                   ; nop

# Two in a row mark the last switch, and the one after that ends the thread.
    nop                       ; nop                       ; thrsw
    nop                       ; nop                       ; thrsw
    nop                       ; nop
    nop                       ; nop
    nop                       ; nop                       ; thrsw
    nop                       ; nop
    nop                       ; nop
