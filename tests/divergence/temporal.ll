; A counter is uniform inside a loop that lanes leave at different times, but not after it.
declare i32 @__heddle_local_id_x()

define void @test(i32 %n) {
entry:
  %x = call i32 @__heddle_local_id_x()
  br label %ragged
ragged:
  %i = phi i32 [ 0, %entry ], [ %i.next, %ragged ]           ; uniform
  %i.next = add i32 %i, 1                                    ; uniform
  %more = icmp ult i32 %i, %x
  br i1 %more, label %ragged, label %between                 ; divergent
between:
  %i.last = phi i32 [ %i, %ragged ]                          ; divergent
  %invariant = phi i32 [ %n, %ragged ]                       ; uniform
  br label %even
even:
  %j = phi i32 [ 0, %between ], [ %j.next, %even ]           ; uniform
  %walker = phi i32 [ %x, %between ], [ %step, %even ]       ; affine 1x
  %j.next = add i32 %j, 1
  %step = add i32 %walker, %n
  %again = icmp ult i32 %j, %n
  br i1 %again, label %even, label %end                      ; uniform
end:
  %j.last = phi i32 [ %j, %even ]                            ; uniform
  ret void
}
