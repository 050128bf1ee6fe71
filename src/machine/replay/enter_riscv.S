#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#else
#define LOAD lw
#define STORE sw
#endif
#define OTHERS 2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
	.globl _start, enter, read, write, exit
_start:	tail start
enter:	mv ra, a0
	lla t6, before
	.irp n, OTHERS, 31
	LOAD x\n, 8 * \n(t6)
	.endr
	jalr ra
	lla t6, after
	.irp n, OTHERS
	STORE x\n, 8 * \n(t6)
	.endr
	lla sp, own_stack + 65536
	tail landed
read:	li a7, 63; ecall; ret
write:	li a7, 64; ecall; ret
exit:	li a7, 93; ecall
