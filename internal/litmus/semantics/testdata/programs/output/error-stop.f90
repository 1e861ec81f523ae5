! ERROR STOP gives its code as the status, after what was printed.
! Prints: "1", 5
print *, 1
error stop 5
end
