! expect:
subroutine test
  character(4) :: b
  call inner()
contains
  subroutine inner()
    integer :: i
    !$omp taskloop private(b)
    do i = 1, 2
    end do
  end subroutine
end subroutine
call test
end
