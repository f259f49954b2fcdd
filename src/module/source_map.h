/* What a kernel that was compiled for `heddle debug` tells of its source.
 *
 * It makes a call at the start of each statement, and copies whatever it puts in a variable to its
 * mirror: a block of its private memory, which holds a value and then as many undefined bits. So
 * the optimizer can still keep the variable itself in a register. Of a variable that the checker
 * keeps, the mirror has only the address.
 *
 * The map is JSON, with four lists of rows. A row refers to others by number, or by -1 to none.
 *
 *   types       kind, name, bytes, element, count, [[name, type, first bit, bits or 0], ...]
 *   scopes      the scope around it, and for a function its name, and the scope, file and line of
 *               the call; each inlined copy has scopes of its own
 *   variables   name, scope, line, type, offset in the mirror, bytes there, bits of variable_flag
 *   statements  scope, file, line, whether it is the first of its function */
#pragma once

enum type_kind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_SIGNED,
    TYPE_UNSIGNED,
    TYPE_REAL,
    TYPE_POINTER,
    TYPE_VECTOR,
    TYPE_ARRAY,
    TYPE_STRUCT,
};

enum variable_flag { IS_BY_ADDRESS = 1, IS_PARAMETER = 2, IS_PROGRAM_WIDE = 4 };
