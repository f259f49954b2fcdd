; Sources of divergence, values that are always uniform, and data dependence.
declare i32 @__heddle_local_id_x()
declare i32 @__heddle_group_id_x()

define void @test(ptr addrspace(1) %buffer, i32 %n) {
  %slot = alloca i32, align 4                                         ; uniform
  %x = call i32 @__heddle_local_id_x()                                ; affine 1x
  %group = call i32 @__heddle_group_id_x()                            ; uniform
  %shared = load i32, ptr addrspace(1) %buffer, align 4               ; uniform
  %own = load i32, ptr %slot, align 4                                 ; divergent
  %ticket = atomicrmw add ptr addrspace(1) %buffer, i32 1 monotonic, align 4 ; divergent
  %calm = udiv i32 %shared, %group                                    ; uniform
  %mixed = udiv i32 %x, %n                                            ; divergent
  %place = getelementptr i32, ptr addrspace(1) %buffer, i32 %x        ; affine 4x
  %element = load i32, ptr addrspace(1) %place, align 4               ; divergent
  ret void
}
