#define OTHERS 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,18,19,20,21,22,23,24,25,26,27,28,29
	.globl _start, enter, read, write, exit
_start:	b start
enter:	mov x30, x0
	ldr x17, =before
	ldr x0, [x17, 1280]; msr nzcv, x0
	ldr x0, [x17, 8 * 31]; mov sp, x0
	.irp n, OTHERS, 17, 30, 31
	ldr q\n, [x17, 256 + 32 * \n]
	.endr
	.irp n, OTHERS, 17
	ldr x\n, [x17, 8 * \n]
	.endr
	blr x30
	ldr x17, =after
	.irp n, OTHERS
	str x\n, [x17, 8 * \n]
	.endr
	.irp n, OTHERS, 17, 30, 31
	str q\n, [x17, 256 + 32 * \n]
	.endr
	mov x0, sp; str x0, [x17, 8 * 31]
	mrs x0, nzcv; str x0, [x17, 1280]
	ldr x0, =own_stack + 65536; mov sp, x0
	b landed
read:	mov x8, 63; svc 0; ret
write:	mov x8, 64; svc 0; ret
exit:	mov x8, 93; svc 0
