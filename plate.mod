!mod$ v1 sum:4562bdfd667a4599
module plate
real(8),allocatable::u(:,:)
real(8),allocatable::v(:,:)
contains
subroutine iterate(steps,n,m)
integer(4),intent(in)::steps
integer(4),intent(in)::n
integer(4),intent(in)::m
end
end
