! expect: 5
type inner
  integer, allocatable :: list(:)
end type
type outer
  type(inner) :: part(1)
end type
type(outer) :: y
y%part(1)%list = [5]
call dirty
!$omp parallel firstprivate(y) num_threads(1)
print *, y%part(1)%list
!$omp end parallel
contains
subroutine dirty
  integer, volatile :: junk(5000)
  junk = 12345
end subroutine
end
