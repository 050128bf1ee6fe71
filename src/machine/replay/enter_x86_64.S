#define GENERAL rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15
#define VECTORS 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
	.globl _start, enter, read, write, exit
	.lcomm callee, 8
_start:	call start
enter:	mov %rdi, callee
	pushq before + 1280; popfq
	.irp n, VECTORS
	vmovdqu before + 256 + 32 * \n, %ymm\n
	.endr
	.set offset, 0
	.irp name, GENERAL
	mov before + offset, %\name; .set offset, offset + 8
	.endr
	call *callee
	.set offset, 0
	.irp name, GENERAL
	mov %\name, after + offset; .set offset, offset + 8
	.endr
	.irp n, VECTORS
	vmovdqu %ymm\n, after + 256 + 32 * \n
	.endr
	mov $own_stack + 65536, %rsp
	pushfq; popq after + 1280
	call landed
read:	mov $0, %eax; syscall; ret
write:	mov $1, %eax; syscall; ret
exit:	mov $60, %eax; syscall
