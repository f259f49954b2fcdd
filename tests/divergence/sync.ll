; A phi varies if a divergent branch chooses its value, and not if a uniform one inside does.
declare i32 @__heddle_local_id_x()

define void @test(i32 %n, i1 %flag) {
entry:
  %x = call i32 @__heddle_local_id_x()
  %some = icmp ult i32 %x, %n
  br i1 %some, label %then, label %end                  ; divergent
then:
  br i1 %flag, label %left, label %inner                ; uniform
left:
  br label %inner
inner:
  %chosen = phi i32 [ 1, %then ], [ 2, %left ]          ; uniform
  br label %end
end:
  %joined = phi i32 [ 0, %entry ], [ %chosen, %inner ]  ; divergent
  %agreed = phi i32 [ %n, %entry ], [ %n, %inner ]      ; uniform
  ret void
}
