! expect: 10 10 10
integer :: a(3), i
a = 0
!$omp parallel do simd num_threads(2) reduction(+: a)
do i = 1, 4
  a = a + i
end do
print *, a
end
