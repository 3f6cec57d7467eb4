// Mesa 22 may crash on the copy of a struct that has gaps. Of one that starts with a `char`, it may
// copy only that.
#define IMPLIED_PADDING(member) member
#define LEADING_BYTE(member) union { char hetero_byte[1]; member; }
#define LEADING_PACKED_BYTE(member) struct { member; }
