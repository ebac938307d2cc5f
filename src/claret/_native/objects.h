/* Two shortcuts within the stable ABI of Python 3.11. */

/* `cls.__new__(cls)`, without the attribute lookup and the call through Python. */
static PyObject *allocate_instance(PyObject *cls, PyObject *no_arguments) {
    newfunc make = (newfunc)PyType_GetSlot((PyTypeObject *)cls, Py_tp_new);
    return make((PyTypeObject *)cls, no_arguments, NULL);
}

/* Cython counts references through function calls, for the sake of later Pythons' immortal objects, and those
   calls were a fifth of a launch. An immortal's count is always huge, so all others can be counted in place. */
#if defined(Py_LIMITED_API) && !defined(Py_REF_DEBUG)
#define IS_ORDINARY(count) ((size_t)(count) < (1u << 28))
static inline void take_reference(PyObject *object) {
    if (IS_ORDINARY(object->ob_refcnt)) object->ob_refcnt++;
    else Py_IncRef(object);
}
static inline void drop_reference(PyObject *object) {
    if (IS_ORDINARY(object->ob_refcnt - 2)) object->ob_refcnt--;
    else Py_DecRef(object);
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
