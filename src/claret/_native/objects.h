/* Two shortcuts within the stable ABI of Python 3.11. */

/* `cls.__new__(cls)`, without the attribute lookup and the call through Python. */
static PyObject *allocate_instance(PyObject *cls, PyObject *no_arguments) {
    newfunc make = (newfunc)PyType_GetSlot((PyTypeObject *)cls, Py_tp_new);
    return make((PyTypeObject *)cls, no_arguments, NULL);
}

/* Cython counts references through function calls, for the sake of later Pythons' immortal objects, and those
   calls were a fifth of a launch. From 3.12 an object is immortal if the low 32 bits of its count are negative. */
#if defined(Py_LIMITED_API) && !defined(Py_REF_DEBUG) && SIZEOF_VOID_P == 8
static inline Py_ALWAYS_INLINE void take_reference(PyObject *object) {
    if ((int32_t)object->ob_refcnt >= 0) object->ob_refcnt++;
}
static inline Py_ALWAYS_INLINE void drop_reference(PyObject *object) {
    if ((int32_t)object->ob_refcnt > 1) object->ob_refcnt--;
    else if ((int32_t)object->ob_refcnt >= 0) Py_DecRef(object);
}
#undef Py_INCREF
#undef Py_DECREF
#undef Py_XINCREF
#undef Py_XDECREF
#define Py_INCREF(object) take_reference((PyObject *)(object))
#define Py_DECREF(object) drop_reference((PyObject *)(object))
#define Py_XINCREF(object) do { PyObject *it_ = (PyObject *)(object); if (it_) take_reference(it_); } while (0)
#define Py_XDECREF(object) do { PyObject *it_ = (PyObject *)(object); if (it_) drop_reference(it_); } while (0)
#endif
