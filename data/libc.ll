; C library functions on strings and memory, by the C standard and POSIX. A call means the definition if it has these
; types and no `nobuiltin`. Each has one block. `%size` and `%int` are the machine's `size_t` and `int`.
;
; They are made from these primitives:
;   { %size, i8, i8 } @scan(ptr, i8 or ptr, %size)   stops at the byte, or where the two differ; or else at the limit.
;                                                     Gives the index, and the two bytes there, or zeros at the limit
;   @scan.string                                      stops at a nul too
;   @scan.backward                                    starts at the last byte, and counts from there
;   void @require(ptr, %size)                         UB unless so many bytes can be accessed
;   ptr @allocate(%size), void @deallocate(ptr)       on the heap

%stop = type { %size, i8, i8 }

; ---- The heap

define ptr @malloc(%size %n) {
  %p = call ptr @allocate(%size %n)
  ret ptr %p
}

define ptr @calloc(%size noundef %count, %size noundef %each) {
  %product = call { %size, i1 } @llvm.umul.with.overflow(%size %count, %size %each)
  %low = extractvalue { %size, i1 } %product, 0
  %overflows = extractvalue { %size, i1 } %product, 1
  %n = select i1 %overflows, %size -1, %size %low
  %p = call ptr @allocate(%size %n)
  %failed = icmp eq ptr %p, null
  %filled = select i1 %failed, %size 0, %size %n
  call void @llvm.memset(ptr %p, i8 0, %size %filled, i1 false)
  ret ptr %p
}

define void @free(ptr %p) {
  call void @deallocate(ptr %p)
  ret void
}

; ---- Memory

define ptr @memcpy(ptr %to, ptr %from, %size %n) {
  call void @llvm.memcpy(ptr %to, ptr %from, %size %n, i1 false)
  ret ptr %to
}

define ptr @mempcpy(ptr %to, ptr %from, %size %n) {
  call void @llvm.memcpy(ptr %to, ptr %from, %size %n, i1 false)
  %end = getelementptr inbounds i8, ptr %to, %size %n
  ret ptr %end
}

define ptr @memmove(ptr %to, ptr %from, %size %n) {
  call void @llvm.memmove(ptr %to, ptr %from, %size %n, i1 false)
  ret ptr %to
}

define void @bcopy(ptr %from, ptr %to, %size %n) {
  call void @llvm.memmove(ptr %to, ptr %from, %size %n, i1 false)
  ret void
}

define ptr @memset(ptr %to, %int %value, %size %n) {
  %byte = trunc %int %value to i8
  call void @llvm.memset(ptr %to, i8 %byte, %size %n, i1 false)
  ret ptr %to
}

define void @bzero(ptr %to, %size %n) {
  call void @llvm.memset(ptr %to, i8 0, %size %n, i1 false)
  ret void
}

define ptr @memchr(ptr %s, %int %value, %size %n) {
  %byte = trunc %int %value to i8
  %found = call %stop @scan(ptr %s, i8 %byte, %size %n)
  %index = extractvalue %stop %found, 0
  %absent = icmp eq %size %index, %n
  %at = getelementptr inbounds i8, ptr %s, %size %index
  %result = select i1 %absent, ptr null, ptr %at
  ret ptr %result
}

define ptr @memrchr(ptr %s, %int %value, %size %n) {
  call void @require(ptr %s, %size %n)
  %byte = trunc %int %value to i8
  %found = call %stop @scan.backward(ptr %s, i8 %byte, %size %n)
  %skipped = extractvalue %stop %found, 0
  %absent = icmp eq %size %skipped, %n
  %after = sub %size %n, %skipped
  %index = sub %size %after, 1
  %at = getelementptr inbounds i8, ptr %s, %size %index
  %result = select i1 %absent, ptr null, ptr %at
  ret ptr %result
}

define ptr @memccpy(ptr %to, ptr %from, %int %value, %size %n) {
  %byte = trunc %int %value to i8
  %found = call %stop @scan(ptr %from, i8 %byte, %size %n)
  %index = extractvalue %stop %found, 0
  %absent = icmp eq %size %index, %n
  %through = add %size %index, 1
  %copied = select i1 %absent, %size %n, %size %through
  call void @llvm.memcpy(ptr %to, ptr %from, %size %copied, i1 false)
  %end = getelementptr inbounds i8, ptr %to, %size %copied
  %result = select i1 %absent, ptr null, ptr %end
  ret ptr %result
}

; ---- Comparisons

; Any number with the sign of the difference.
define %int @.order(%stop %found) {
  %left = extractvalue %stop %found, 1
  %right = extractvalue %stop %found, 2
  %any = freeze %int poison
  %negative = call %int @llvm.smin(%int %any, %int -1)
  %positive = call %int @llvm.smax(%int %any, %int 1)
  %less = icmp ult i8 %left, %right
  %unequal = select i1 %less, %int %negative, %int %positive
  %equal = icmp eq i8 %left, %right
  %result = select i1 %equal, %int 0, %int %unequal
  ret %int %result
}

define %int @memcmp(ptr %a, ptr %b, %size %n) {
  call void @require(ptr %a, %size %n)
  call void @require(ptr %b, %size %n)
  %found = call %stop @scan(ptr %a, ptr %b, %size %n)
  %result = call %int @.order(%stop %found)
  ret %int %result
}

define %int @bcmp(ptr %a, ptr %b, %size %n) {
  call void @require(ptr %a, %size %n)
  call void @require(ptr %b, %size %n)
  %found = call %stop @scan(ptr %a, ptr %b, %size %n)
  %left = extractvalue %stop %found, 1
  %right = extractvalue %stop %found, 2
  %any = freeze %int poison
  %nonzero = call %int @llvm.umax(%int %any, %int 1)
  %equal = icmp eq i8 %left, %right
  %result = select i1 %equal, %int 0, %int %nonzero
  ret %int %result
}

define %int @strncmp(ptr %a, ptr %b, %size %n) {
  %found = call %stop @scan.string(ptr %a, ptr %b, %size %n)
  %result = call %int @.order(%stop %found)
  ret %int %result
}

define %int @strcmp(ptr %a, ptr %b) {
  %result = call %int @strncmp(ptr %a, ptr %b, %size -1)
  ret %int %result
}

; ---- Strings

define %size @strnlen(ptr %s, %size %n) {
  %found = call %stop @scan.string(ptr %s, i8 0, %size %n)
  %length = extractvalue %stop %found, 0
  ret %size %length
}

define %size @strlen(ptr %s) {
  %length = call %size @strnlen(ptr %s, %size -1)
  ret %size %length
}

define ptr @strchr(ptr %s, %int %value) {
  %byte = trunc %int %value to i8
  %found = call %stop @scan.string(ptr %s, i8 %byte, %size -1)
  %index = extractvalue %stop %found, 0
  %there = extractvalue %stop %found, 1
  %wanted = extractvalue %stop %found, 2
  %present = icmp eq i8 %there, %wanted
  %at = getelementptr inbounds i8, ptr %s, %size %index
  %result = select i1 %present, ptr %at, ptr null
  ret ptr %result
}

define ptr @strrchr(ptr %s, %int %value) {
  %length = call %size @strlen(ptr %s)
  %n = add %size %length, 1
  %result = call ptr @memrchr(ptr %s, %int %value, %size %n)
  ret ptr %result
}

define ptr @stpcpy(ptr %to, ptr %from) {
  %length = call %size @strlen(ptr %from)
  %n = add %size %length, 1
  call void @llvm.memcpy(ptr %to, ptr %from, %size %n, i1 false)
  %end = getelementptr inbounds i8, ptr %to, %size %length
  ret ptr %end
}

define ptr @strcpy(ptr %to, ptr %from) {
  %end = call ptr @stpcpy(ptr %to, ptr %from)
  ret ptr %to
}

define ptr @stpncpy(ptr %to, ptr %from, %size %n) {
  %length = call %size @strnlen(ptr %from, %size %n)
  call void @llvm.memcpy(ptr %to, ptr %from, %size %length, i1 false)
  %end = getelementptr inbounds i8, ptr %to, %size %length
  %rest = sub %size %n, %length
  call void @llvm.memset(ptr %end, i8 0, %size %rest, i1 false)
  ret ptr %end
}

define ptr @strncpy(ptr %to, ptr %from, %size %n) {
  %end = call ptr @stpncpy(ptr %to, ptr %from, %size %n)
  ret ptr %to
}

define ptr @strcat(ptr %to, ptr %from) {
  %length = call %size @strlen(ptr %to)
  %end = getelementptr inbounds i8, ptr %to, %size %length
  %last = call ptr @stpcpy(ptr %end, ptr %from)
  ret ptr %to
}

define ptr @strncat(ptr %to, ptr %from, %size %n) {
  %length = call %size @strlen(ptr %to)
  %end = getelementptr inbounds i8, ptr %to, %size %length
  %added = call %size @strnlen(ptr %from, %size %n)
  call void @llvm.memcpy(ptr %end, ptr %from, %size %added, i1 false)
  %last = getelementptr inbounds i8, ptr %end, %size %added
  store i8 0, ptr %last
  ret ptr %to
}

; ---- Characters and numbers

define %int @isascii(%int %c) {
  %holds = icmp ult %int %c, 128
  %result = zext i1 %holds to %int
  ret %int %result
}

define %int @toascii(%int %c) {
  %result = and %int %c, 127
  ret %int %result
}

define %int @abs(%int %x) {
  %result = call %int @llvm.abs(%int %x, i1 true)
  ret %int %result
}

define i64 @llabs(i64 %x) {
  %result = call i64 @llvm.abs(i64 %x, i1 true)
  ret i64 %result
}
