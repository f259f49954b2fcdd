; Lanes drop out of a loop one by one, but those that stay take its other exit together.
declare i32 @__heddle_local_id_x()

define void @test(i32 %n) {
entry:
  %x = call i32 @__heddle_local_id_x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]              ; uniform
  %found = icmp eq i32 %i, %x
  br i1 %found, label %early, label %latch                   ; divergent
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %late                      ; uniform
early:
  %where = phi i32 [ %i, %loop ]                             ; divergent
  br label %end
late:
  %count = phi i32 [ %next, %latch ]                         ; uniform
  br label %end
end:
  %either = phi i32 [ 0, %early ], [ %count, %late ]         ; divergent
  ret void
}
