/* For hand-written test programs. GEN is 10, 20, 21 or 23. */

#if GEN == 10
#define SIMT 0x6b
#define CONSOLE 0xffffffc0
#define STACK_TOP 0xff000000
#define STACK_LOG2 10
#define WARP 0xcc3
#define CORE 0xcc5
#define STACK_INDEX 0xcc1
#else
#define SIMT 0x0b
#define STACK_LOG2 13
#define WARP 0xcc1
#define CORE 0xcc2
#define STACK_INDEX 0xf14
#if GEN == 23
#define CONSOLE 0x40
#define STACK_TOP 0xffff0000
#else
#define CONSOLE 0xff004000
#define STACK_TOP 0xff000000
#endif
#endif
#define LANE 0xcc0
#define MASK 0xcc4

.macro simt funct3, rd, rs1, rs2=x0, funct7=0
    .insn r SIMT, \funct3, \funct7, \rd, \rs1, \rs2
.endm
.macro tmc lanes
    li t6, \lanes
    simt 0, x0, t6
.endm
.macro wspawn count, label
    li t5, \count
    lla t6, \label
    simt 1, x0, t5, t6
.endm
.macro split token, condition, negate=x0
    simt 2, \token, \condition, \negate
.endm
.macro join token
    simt 3, x0, \token
.endm
.macro bar id, count
    li t5, \id
    li t6, \count
    simt 4, x0, t5, t6
.endm

/* Switches all lanes on, and gives each its stack. */
.macro begin
    tmc -1
    csrr t5, STACK_INDEX
    slli t5, t5, STACK_LOG2
    li sp, STACK_TOP
    sub sp, sp, t5
.endm

/* Each active lane prints a register as a line on its own slot of the console. Without a branch. */
.macro show register
    csrr t4, LANE
    li t5, CONSOLE
    add t4, t4, t5
    .irp shift, 28, 24, 20, 16, 12, 8, 4, 0
        srli t5, \register, \shift
        andi t5, t5, 15
        sltiu t6, t5, 10
        addi t6, t6, -1
        andi t6, t6, 'a' - '0' - 10
        add t5, t5, t6
        addi t5, t5, '0'
        sb t5, 0(t4)
    .endr
    li t5, '\n'
    sb t5, 0(t4)
.endm

.macro exit code=0
    li gp, \code
    .if GEN == 23
        sw gp, 0x88(x0)
    .endif
    fence
    tmc 0
.endm

.text
.globl _start
_start:
