!mod$ v1 sum:212944b5ffc346ff
module products
contains
subroutine multiply(a,b,c)
real(8),intent(in)::a(:,:)
real(8),intent(in)::b(:,:)
real(8),intent(inout)::c(:,:)
end
end
