/* Atomics: atomic_* of the core language, and atom_* of the 32- and 64-bit extensions. */

#define ATOMIC(name, pointer, type, builtin)        \
    BUILTIN type name(pointer p, type value)        \
    {                                               \
        return builtin(p, value, __ATOMIC_SEQ_CST); \
    }

#define ATOMICS_AT(prefix, pointer, type)                               \
    ATOMIC(prefix##_add, pointer, type, __atomic_fetch_add)             \
    ATOMIC(prefix##_sub, pointer, type, __atomic_fetch_sub)             \
    ATOMIC(prefix##_and, pointer, type, __atomic_fetch_and)             \
    ATOMIC(prefix##_or, pointer, type, __atomic_fetch_or)               \
    ATOMIC(prefix##_xor, pointer, type, __atomic_fetch_xor)             \
    ATOMIC(prefix##_min, pointer, type, __atomic_fetch_min)             \
    ATOMIC(prefix##_max, pointer, type, __atomic_fetch_max)             \
    ATOMIC(prefix##_xchg, pointer, type, __atomic_exchange_n)           \
    BUILTIN type prefix##_inc(pointer p)                                \
    {                                                                   \
        return prefix##_add(p, (type)1);                                \
    }                                                                   \
    BUILTIN type prefix##_dec(pointer p)                                \
    {                                                                   \
        return prefix##_sub(p, (type)1);                                \
    }                                                                   \
    BUILTIN type prefix##_cmpxchg(pointer p, type expected, type value) \
    {                                                                   \
        return __sync_val_compare_and_swap(p, expected, value);         \
    }

#define ATOMICS(prefix, type) \
    ATOMICS_AT(prefix, volatile global type *, type) ATOMICS_AT(prefix, volatile local type *, type)

ATOMICS(atomic, int)
ATOMICS(atomic, uint)
ATOMICS(atom, int)
ATOMICS(atom, uint)
ATOMICS(atom, long)
ATOMICS(atom, ulong)
