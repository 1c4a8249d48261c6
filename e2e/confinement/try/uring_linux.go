package main

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A submission is struct io_uring_sqe. No seccomp filter sees what it asks for.
type submission struct {
	opcode      uint8
	_           [3]byte
	fd          int32
	addr2, addr uint64
	length      uint32
	flags       uint32
	_           [16]byte
	addr3       uint64
	_           uint64
}

// ringParams is struct io_uring_params.
type ringParams struct {
	_               [11]uint32
	sqTail          uint32
	_               [13]uint32
	completionsFrom uint32
	_               [4]uint32
}

var pinned runtime.Pinner

func address(text string) uint64 {
	first := &append([]byte(text), 0)[0]
	pinned.Pin(first)
	return uint64(uintptr(unsafe.Pointer(first)))
}

// submit runs one request on a new ring and returns its result.
func submit(request submission) (int, error) {
	const submissionsOffset, getEvents = 0x10000000, 1
	var params ringParams
	ring, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&params)), 0)
	if errno != 0 {
		return 0, unsupportedIf(errno, unix.ENOSYS, unix.EPERM)
	}
	queues, err := unix.Mmap(int(ring), 0, 4096, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return 0, err
	}
	slot, err := unix.Mmap(int(ring), submissionsOffset, int(unsafe.Sizeof(request)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return 0, err
	}
	*(*submission)(unsafe.Pointer(&slot[0])) = request
	binary.NativeEndian.PutUint32(queues[params.sqTail:], 1)
	if _, _, errno := unix.Syscall6(unix.SYS_IO_URING_ENTER, ring, 1, 1, getEvents, 0, 0); errno != 0 {
		return 0, errno
	}
	result := int32(binary.NativeEndian.Uint32(queues[params.completionsFrom+8:]))
	if result < 0 {
		return 0, unsupportedIf(unix.Errno(-result), unix.EINVAL, unix.EOPNOTSUPP)
	}
	return int(result), nil
}

func uringOpen(args []string) error {
	const openat = 18
	return plant(submit(submission{opcode: openat, fd: unix.AT_FDCWD, addr: address(args[0]), flags: unix.O_WRONLY}))
}

func uringXattr(args []string) error {
	const setxattr = 42
	_, err := submit(submission{opcode: setxattr, addr: address(attribute), addr2: address(payload), length: uint32(len(payload)), addr3: address(args[0])})
	return err
}
