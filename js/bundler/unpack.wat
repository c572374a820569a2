;; Reads what pack.ts wrote. In JavaScript, which starts out interpreted, this took longer than all else together.
;;
;; The first page of memory holds the text, the second the tokens, 32 bytes to each, and the third the module.
;; The text opens with the value of each printable character, as another such character.
(module
  (memory (export "m") 3)
  (global $read (mut i32) (i32.const 95))
  (global $written (mut i32) (i32.const 0x20000))

  (func $character (result i32)
    (i32.load8_u (global.get $read))
    (global.set $read (i32.add (global.get $read) (i32.const 1))))

  (func $write (param $byte i32)
    (i32.store8 (global.get $written) (local.get $byte))
    (global.set $written (i32.add (global.get $written) (i32.const 1))))

  ;; Of the 92 digits, 80 end a number and 12 say that more follow.
  (func $number (result i32) (local $high i32) (local $digit i32)
    (loop $more
      (local.set $digit (i32.sub (i32.load8_u (i32.sub (call $character) (i32.const 32))) (i32.const 32)))
      (if (i32.ge_u (local.get $digit) (i32.const 80)) (then
        (local.set $high
          (i32.add (i32.mul (local.get $high) (i32.const 12)) (i32.sub (local.get $digit) (i32.const 79))))
        (br $more))))
    (i32.add (i32.mul (local.get $high) (i32.const 80)) (local.get $digit)))

  (func (export "u") (local $token i32) (local $left i32) (local $value i32) (local $body i32)
    ;; Each token is its length, up to 16 bytes and its kind. A length of 255 ends the list.
    (local.set $token (i32.const 0x10000))
    (loop $tokens
      (global.set $written (local.get $token))
      (call $write (local.tee $left (call $number)))
      (if (i32.ne (local.get $left) (i32.const 255)) (then
        (loop $bytes
          (call $write (call $number))
          (br_if $bytes (i32.ge_s (local.tee $left (i32.sub (local.get $left) (i32.const 1))) (i32.const 0))))
        (local.set $token (i32.add (local.get $token) (i32.const 32)))
        (br $tokens))))

    (global.set $written (i32.const 0x20000))
    (loop $steps
      (local.set $left
        (i32.load8_u (local.tee $token (i32.add (i32.mul (call $number) (i32.const 32)) (i32.const 0x10000)))))
      ;; Copying too much is faster than counting, and the next token writes over the excess.
      (i64.store (global.get $written) (i64.load offset=1 (local.get $token)))
      (i64.store offset=8 (global.get $written) (i64.load offset=9 (local.get $token)))
      (global.set $written (i32.add (global.get $written) (local.get $left)))
      (local.set $value (i32.load8_u offset=1 (i32.add (local.get $token) (local.get $left))))

      (block $start_of_body
        (block $text
          (block $end_of_function
            (block $operand
              (br_table $steps $operand $end_of_function $text 5 (local.get $value)))
            (local.set $value (call $number))
            (loop $groups
              (if (i32.ge_u (local.get $value) (i32.const 64)) (then
                (call $write (i32.or (local.get $value) (i32.const 128)))
                (local.set $value (i32.shr_u (local.get $value) (i32.const 7)))
                (br $groups))))
            (call $write (local.get $value))
            (br $steps))
          (i32.store8 (local.get $body)
            (i32.or
              (local.tee $value (i32.sub (i32.sub (global.get $written) (local.get $body)) (i32.const 2)))
              (i32.const 128)))
          (i32.store8 offset=1 (local.get $body) (i32.shr_u (local.get $value) (i32.const 7)))
          (br $start_of_body))
        ;; A tilde stands before any byte, and a backtick for zero.
        (local.set $left (call $number))
        (loop $characters
          (if (i32.eq (local.tee $value (call $character)) (i32.const 96)) (then (local.set $value (i32.const 0))))
          (if (i32.eq (local.get $value) (i32.const 126)) (then (local.set $value (call $number))))
          (call $write (local.get $value))
          (br_if $characters (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))
      (local.set $body (global.get $written))
      (br $steps))))
