! Allocation, assignment with overlap or a new shape, and reductions, by Flang's runtime.
! Prints: what it does natively
integer, allocatable :: a(:), b(:, :)
integer, pointer :: p(:)
character(:), allocatable :: text
real :: r(50)
integer :: i, stat
a = [(i, i = 1, 6)]
a(2:6) = a(1:5)
a = a(6:1:-2)
allocate (b(0:1, 3), source=2)
allocate (p(2))
p = 4
allocate (b(1, 1), stat=stat)
text = 'ab'
text = text // 'c'
r = [(1.0 / i, i = 1, 50)]
print *, a, lbound(b), stat, text, text < 'abd', index(text, 'c'), scan(text, 'ab', .true.), verify(text, 'a')
print *, sum(b), product(a), maxval(a, a < 5), minval(p), count(a > 1), any(a == 9), dot_product(a, a)
print *, sum(r), sum(real(r, 8) / 3), maxval(r), minval(r)
print *, reshape(a, [1, size(a) - 1]), int(a, 16), int(real(r(1:2), 10) * 1e10)
deallocate (a, p)
deallocate (a, stat=stat)
print *, stat, allocated(a), associated(p)
end
